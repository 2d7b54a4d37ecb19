# make bench                         measures on a 1 GB trace that it tiles from a fixture
# make bench TRACE=my.txt DAT=my.dat measures on other traces
# make bench PHONE=phone.pftrace     also times that trace from Android
# make bench PARTS='import queries'  runs some parts only
# make bench PARTS=scaling COPIES=14 compares 1 GB with 10 GB

.PHONY: bench

$(BUILD)/serial_share: $(BUILD)/tests/bench/serial_share.o $(ENGINE_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=pipeline_run -o $@ $^ $(LIBS)

-include $(BUILD)/tests/bench/serial_share.d

bench: $(EXTENSION) $(BUILD)/serial_share
	.ci/apt-install time trace-cmd zstd linux-perf g++
	PYTHONPATH=tests FTRACE_BUILD=$(BUILD) FTRACE_EXTENSION=$(EXTENSION) $(PYTHON) tests/bench/bench.py \
	    $(if $(TRACE),--trace '$(TRACE)') $(if $(DAT),--dat '$(DAT)') $(if $(PHONE),--phone '$(PHONE)') \
	    $(if $(COPIES),--copies $(COPIES)) $(PARTS)
