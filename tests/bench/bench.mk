# BENCH names the parts to run; see tests/bench/bench.sh.
.PHONY: bench

bench: $(PROGRAM) $(GENERATOR)
	@scripts/install-deps.sh test bench
	@BUILD=$(abspath $(BUILD)) tests/bench/bench.sh $(BENCH)
