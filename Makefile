VERSION := 1.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

PACKAGES := glib-2.0 sqlite3 libarchive zlib jansson gmime-3.0
# Expanded on first use, so that `make deps demo` sees what `deps` has just installed.
package_cflags = $(eval package_cflags := $(patsubst -I%,-isystem %, \
    $(shell pkg-config --cflags $(PACKAGES))))$(package_cflags)
package_libs = $(eval package_libs := $(shell pkg-config --libs $(PACKAGES)) -lm)$(package_libs)

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
    -Wmissing-prototypes -Wwrite-strings -Wvla
COMPILE = -std=gnu11 -I. -D_GNU_SOURCE -DJOBAUDIT_VERSION='"$(VERSION)"' \
    -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56 \
    $(package_cflags) $(WARNINGS) $(CPPFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(package_libs)

files_in = $(if $(wildcard $(1)),$(sort $(shell find $(wildcard $(1)) -type f -name '$(2)')))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

LIBRARY_SOURCES := $(call files_in,core ingest analyze report,*.c)
CLI_SOURCES := $(call files_in,cli,*.c)
GENERATOR_SOURCES := $(call files_in,sample-data/generator,*.c)
RESOURCES := $(filter-out %.c %.h,$(call files_in,sql core/settings analyze report,*))
LIBRARY := $(BUILD)/libjobaudit.a
PROGRAM := $(BUILD)/jobaudit
GENERATOR := $(BUILD)/generate-jobs

.PHONY: all deps demo clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(PROGRAM)

deps:
	scripts/install-deps.sh build test

# With `deps` among the goals nothing may compile before it, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

demo: $(PROGRAM)
	rm -rf $(BUILD)/demo && mkdir -p $(BUILD)/demo
	$(PROGRAM) run sample-data/records --db $(BUILD)/demo/jobaudit.db --out $(BUILD)/demo/report
	@echo "Open $(abspath $(BUILD))/demo/report/index.html"

clean:
	rm -rf $(BUILD)

$(BUILD)/obj/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(COMPILE) $(CFLAGS) -MMD -MP -c -o $@ $<

# Rewritten only when a file comes or goes, which no time stamp shows.
$(BUILD)/file-list: FORCE
	@mkdir -p $(@D)
	@echo $(RESOURCES) $(LIBRARY_SOURCES) | cmp -s - $@ || echo $(RESOURCES) $(LIBRARY_SOURCES) >$@

$(BUILD)/resources.c: scripts/embed.sh $(RESOURCES) $(BUILD)/file-list
	@scripts/embed.sh $(RESOURCES) >$@

$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES) $(BUILD)/resources.c)
	@rm -f $@
	@$(AR) rcs $@ $^

$(PROGRAM): $(call objects_of,$(CLI_SOURCES)) $(LIBRARY)
	@echo "LD $@"
	@$(LINK)

$(GENERATOR): $(call objects_of,$(GENERATOR_SOURCES)) $(LIBRARY)
	@echo "LD $@"
	@$(LINK)

include $(wildcard tests/*.mk tests/*/*.mk packaging/*.mk sample-data/*.mk)
-include $(call files_in,$(BUILD)/obj,*.d)
