unset output
