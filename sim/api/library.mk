# make library           build/libschedsim.a and build/libschedsim.so
# make install-library   those, the headers and schedsim.pc; `make install` includes it
#
# Both are made from the program's own objects: one relocatable object takes in those that the
# public functions need, and hides every other name.

# Raised when a change to include/schedsim breaks programs that were built before it.
LIBRARY_ABI := 0
LIBDIR ?= $(PREFIX)/lib

PUBLIC_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(call find_files,sim/api,*.c))
LIBRARY_OBJECT := $(BUILD)/libschedsim.o
LIBRARIES := $(BUILD)/libschedsim.a $(BUILD)/libschedsim.so
LIBRARY_LIBS := $(filter -l% -pthread,$(LDLIBS))

# The dynamic loader does not search a private prefix, so programs record where the library is.
comma := ,
RPATH_FLAG = $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir})

# A plugin finds the public functions in whatever program loads it.
EXPORT_FLAG := -Wl,--export-dynamic-symbol=schedsim_*

.PHONY: library install-library uninstall-library

all library test: $(LIBRARIES)

$(PROGRAM): $(PUBLIC_OBJECTS)
$(PROGRAM): LDLIBS += '$(EXPORT_FLAG)'

$(LIBRARY_OBJECT): $(PUBLIC_OBJECTS) $(ARCHIVE)
	@$(CC) -r -nostdlib $^ -o $@
	@objcopy --wildcard --keep-global-symbol='schedsim_*' $@

$(BUILD)/libschedsim.a: $(LIBRARY_OBJECT)
	@rm -f $@ && $(AR) rcs $@ $<

$(BUILD)/libschedsim.so: $(LIBRARY_OBJECT)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libschedsim.so.$(LIBRARY_ABI) \
		-Wl,-Bsymbolic-functions $< $(LDLIBS) -o $@

install-library: $(LIBRARIES)
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/schedsim" include/schedsim/*.h
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/libschedsim.a
	install -m 644 $(BUILD)/libschedsim.so "$(DESTDIR)$(LIBDIR)/libschedsim.so.$(LIBRARY_ABI)"
	ln -sf libschedsim.so.$(LIBRARY_ABI) "$(DESTDIR)$(LIBDIR)/libschedsim.so"
	@install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	@printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(patsubst $(PREFIX)/%,$${prefix}/%,$(LIBDIR))' '' \
		'Name: schedsim' 'Description: A simulator of kube-scheduler' 'Version: $(VERSION)' \
		'Cflags: -I$${prefix}/include' 'Libs: -L$${libdir} $(RPATH_FLAG) -lschedsim' \
		'Libs.private: $(LIBRARY_LIBS) -rdynamic' > "$(DESTDIR)$(LIBDIR)/pkgconfig/schedsim.pc"

uninstall-library:
	rm -rf "$(DESTDIR)$(PREFIX)/include/schedsim"
	rm -f "$(DESTDIR)$(LIBDIR)"/libschedsim.* "$(DESTDIR)$(LIBDIR)/pkgconfig/schedsim.pc"
