CFLAGS = -O2 -pthread -I.
SOURCES = tests/stats_test.c stats.c

stats_test: $(SOURCES)
	$(CC) $(CFLAGS) -o $@ $(SOURCES)

.PHONY: verify
verify:
	scoopc check $(SOURCES) --cflags "$(CFLAGS)" --timeout 60 $(SCOOPC_FLAGS)
