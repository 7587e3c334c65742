.PHONY: sample-data

sample-data: $(GENERATOR)
	$(GENERATOR) slurm | gzip -9n >sample-data/records/sacct.txt.gz
	$(GENERATOR) sge | gzip -9n >sample-data/records/accounting.gz
	$(GENERATOR) condor | gzip -9n >sample-data/records/history.gz
