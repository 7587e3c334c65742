# As root on a throw-away Debian machine: it adds users and packages. ONLY=sge picks one scheduler.
.PHONY: live

live: $(PROGRAM)
	@scripts/install-deps.sh test live
	@BUILD=$(abspath $(BUILD)) tests/run.sh $(call only,$(wildcard tests/live/test_*.sh))
