# Makes a C string of each of these files: see files.h.

EMBEDDED := $(sort $(shell find sql -name '*.sql') $(wildcard ext/page/*.html ext/page/*.css ext/page/*.js))

# Changes only when one of the files does, or the list of them.
$(BUILD)/embedded.list: force
	@mkdir -p $(@D)
	@LC_ALL=C awk 'FNR == 1 { print (NR > 1 ? "}," : ""), "{\"" FILENAME "\"," } END { print "}," } \
	    { sub(/\r$$/, ""); gsub(/[\\"?]/, "\\\\&"); print "\"" $$0 "\\n\"" }' $(EMBEDDED) >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(BUILD)/ext/embedded/files.o: $(BUILD)/embedded.list
