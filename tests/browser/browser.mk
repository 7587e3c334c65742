# Debian's Python, which has python3-selenium; one found first in PATH may not.
BROWSER_PYTHON ?= /usr/bin/python3

.PHONY: test-browser

test-browser: $(PROGRAM)
	@BUILD=$(abspath $(BUILD)) $(BROWSER_PYTHON) -B -m unittest discover --failfast -s tests/browser \
	    $(if $(ONLY),-k $(ONLY))
