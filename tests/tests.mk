UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(call files_in,tests/unit,test_*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(call files_in,tests/tools,*.c))
TEST_SUPPORT := $(call objects_of,$(call files_in,tests/support,*.c))
CLI_TESTS := $(call files_in,tests/cli,test_*.sh)
SANITIZE := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
    -fno-omit-frame-pointer

C_FILES := $(call files_in,cli core ingest analyze report tests sample-data,*.[ch])
SHELL_FILES := .ci/run packaging/completion.bash $(call files_in,scripts tests,*.sh)

# ONLY=WORD narrows `test`, `lint` and `format` to the paths that hold WORD.
only = $(if $(ONLY),$(foreach path,$(1),$(if $(findstring $(ONLY),$(path)),$(path))),$(1))

.PHONY: test test-sanitized lint format

test: $(PROGRAM) $(if $(GENERATOR_SOURCES),$(GENERATOR)) $(TEST_TOOLS) $(call only,$(UNIT_TESTS))
	@BUILD=$(abspath $(BUILD)) tests/run.sh $(call only,$(UNIT_TESTS) $(CLI_TESTS))

test-sanitized:
	G_SLICE=always-malloc $(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' test

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -lcmocka

$(BUILD)/tests/tools/%: $(BUILD)/obj/tests/tools/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK)

lint: $(patsubst %,$(BUILD)/lint/%.ok,$(call only,$(C_FILES) $(SHELL_FILES)))

$(BUILD)/lint/%.c.ok: %.c .clang-tidy .clang-format
	@clang-format --dry-run --Werror $<
	@clang-tidy --quiet $< -- $(COMPILE) 2>/dev/null
	@mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.h.ok: %.h .clang-format
	@clang-format --dry-run --Werror $<
	@mkdir -p $(@D) && touch $@

$(BUILD)/lint/%.ok: %
	@shellcheck --external-sources $<
	@mkdir -p $(@D) && touch $@

format:
	@clang-format -i $(call only,$(C_FILES))
