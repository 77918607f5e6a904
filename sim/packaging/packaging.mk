# make install     into PREFIX (/usr/local), under DESTDIR if it is set
# make uninstall   with the same PREFIX and DESTDIR
# make deb         build/schedsim_VERSION_ARCH.deb
# make dist        build/schedsim-VERSION-linux-ARCH.tar.gz, with a statically linked program

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*SCHEDSIM_VERSION "\(.*\)"/\1/p' sim/util/version.h)
SHARE = $(DESTDIR)$(PREFIX)/share

.PHONY: install uninstall deb dist

# $(call generate,WHAT,PATH) installs what `schedsim --generate WHAT` prints.
generate = $(PROGRAM) --generate $1 > $(BUILD)/generated.$1 && \
	install -D -m 644 $(BUILD)/generated.$1 "$(SHARE)/$2"

# $(call copy,FILES,DIRECTORY) keeps the files' own paths below DIRECTORY.
copy = for file in $1; do install -D -m 644 $$file "$(SHARE)/$2/$$file" || exit; done

install: $(PROGRAM) install-library
	install -D $(PROGRAM) "$(DESTDIR)$(PREFIX)/bin/schedsim"
	ln -sf schedsim "$(DESTDIR)$(PREFIX)/bin/kubectl-schedsim"
	@$(call generate,man,man/man1/schedsim.1)
	@$(call generate,bash,bash-completion/completions/schedsim)
	@$(call generate,zsh,zsh/site-functions/_schedsim)
	@$(call copy,$(shell find scenarios -type f) $(wildcard results/*.sql),schedsim)
	@$(call copy,LICENSE $(wildcard *.md) $(shell find docs -type f),doc/schedsim)

uninstall: uninstall-library
	rm -f "$(DESTDIR)$(PREFIX)/bin/schedsim" "$(DESTDIR)$(PREFIX)/bin/kubectl-schedsim" \
		"$(SHARE)/man/man1/schedsim.1" \
		"$(SHARE)/bash-completion/completions/schedsim" "$(SHARE)/zsh/site-functions/_schedsim"
	rm -rf "$(SHARE)/schedsim" "$(SHARE)/doc/schedsim"

DEB_DIRECTORY := $(abspath $(BUILD))/deb

deb: $(PROGRAM)
	@rm -rf "$(DEB_DIRECTORY)"
	@$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR="$(DEB_DIRECTORY)/debian/tmp"
	@sh sim/packaging/make-deb "$(DEB_DIRECTORY)" $(VERSION) "$(abspath $(BUILD))"

DIST_NAME := schedsim-$(VERSION)-linux-$(shell uname -m)
DIST_DIRECTORY := $(BUILD)/$(DIST_NAME)

# The linker warns of libc functions that the libraries refer to and schedsim never reaches, such as
# getpwnam. dlopen is reached, and refused in sim/load/config/added_plugins.c.
dist: $(BUILD)/sim/cli/main.o $(ARCHIVE)
	@rm -rf $(DIST_DIRECTORY) && mkdir -p $(DIST_DIRECTORY)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s $^ $(subst -lyajl,-lyajl_s,$(LDLIBS)) \
		-o $(DIST_DIRECTORY)/schedsim
	ln -s schedsim $(DIST_DIRECTORY)/kubectl-schedsim
	cp -R LICENSE *.md docs scenarios $(DIST_DIRECTORY)
	tar -czf $(DIST_DIRECTORY).tar.gz -C $(BUILD) --owner=0 --group=0 $(DIST_NAME)
