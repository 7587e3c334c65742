PREFIX ?= /usr/local
# Only bash expands the ~ of PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/jobaudit

SITE_SCRIPTS := $(basename $(notdir $(wildcard scripts/site/*.sh)))
FORMAT_PAGES := $(BUILD)/jobaudit.conf.5 packaging/man/jobaudit-schema.5
DOC_PAGES := $(wildcard docs/*)
EXAMPLES := $(wildcard packaging/examples/*)
# Named in full, so that the archive is the same with or without git.
DISTRIBUTED := .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md analyze cli \
    core docs ingest packaging report sample-data scripts sql tests
RELEASE := jobaudit-$(VERSION)

.PHONY: install uninstall dist deb

$(BUILD)/jobaudit.conf.5: packaging/man/settings.awk $(call files_in,core/settings,*.txt) \
    $(call files_in,sql/rules,*.sql) packaging/man/jobaudit.conf.5.in
	@mkdir -p $(@D)
	@awk -f $^ >$@

all: $(BUILD)/jobaudit.conf.5

install: all
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(PROGRAM)
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" packaging/man/*.1
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man5" $(FORMAT_PAGES)
	for name in $(SITE_SCRIPTS); do \
	    install -m 755 scripts/site/$$name.sh "$(DESTDIR)$(BINDIR)/$$name" && \
	    ln -sf jobaudit.1 "$(DESTDIR)$(MANDIR)/man1/$$name.1" || exit; \
	done
	install -D -m 644 packaging/completion.bash \
	    "$(DESTDIR)$(DATADIR)/bash-completion/completions/jobaudit"
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" README.md
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" $(DOC_PAGES)
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/examples" $(EXAMPLES)

uninstall:
	for name in jobaudit $(SITE_SCRIPTS); do \
	    rm -f "$(DESTDIR)$(BINDIR)/$$name" "$(DESTDIR)$(MANDIR)/man1/$$name.1"; \
	done
	rm -f $(patsubst %,"$(DESTDIR)$(MANDIR)/man5/%",$(notdir $(FORMAT_PAGES)))
	rm -f "$(DESTDIR)$(DATADIR)/bash-completion/completions/jobaudit"
	rm -f $(patsubst %,"$(DESTDIR)$(DOCDIR)/%",README.md $(DOC_PAGES) $(EXAMPLES:packaging/%=%))
	-rmdir "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)/examples" "$(DESTDIR)$(DOCDIR)"

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --sort=name --owner=0 --group=0 --transform='s,^,$(RELEASE)/,S' \
	    --file=$(BUILD)/$(RELEASE).tar.gz $(DISTRIBUTED)

deb: dist
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -C $(BUILD)/deb -xf $(BUILD)/$(RELEASE).tar.gz
	cp -R packaging/debian $(BUILD)/deb/$(RELEASE)/
	cd $(BUILD)/deb/$(RELEASE) && MAKEFLAGS= dpkg-buildpackage --no-sign
