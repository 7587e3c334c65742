#!/bin/sh
# The other files here link to this one, so that no test asks a real scheduler on this machine.
echo "${0##*/}: the tests have no scheduler" >&2
exit 1
