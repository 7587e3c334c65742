# Runs libFuzzer on each reader for FUZZ_SECONDS. ONLY=sge picks readers; -j runs several at once.
FUZZ_SECONDS ?= 120
FUZZ_READERS := sacct sacct-json sge sge-json condor condor-long condor-json condor-af swf \
    mountstats nfs-users pacct ps sdiag lmod scan find-printf find-print0 gpfs gpfs-escaped \
    condor-status gpu qhost slurm-nodes lustre

.PHONY: fuzz

fuzz: $(PROGRAM) $(GENERATOR) $(TEST_TOOLS)
	@scripts/install-deps.sh test fuzz
	@BUILD=$(abspath $(BUILD)) tests/fuzz/seed.sh $(BUILD)/fuzz/corpus
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang \
	    CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(addprefix fuzz-,$(call only,$(FUZZ_READERS)))

$(BUILD)/fuzzer: $(call objects_of,tests/fuzz/reader.c) $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer

fuzz-%: $(BUILD)/fuzzer
	@mkdir -p $(BUILD)/corpus/$*
	@G_SLICE=always-malloc FUZZ_READER=$* $< -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=10 \
	    -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* 2>$(BUILD)/$*.log || \
	    { tail -n 40 $(BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"
