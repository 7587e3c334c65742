.PHONY: sample-data

sample-data: $(GENERATOR)
	$(GENERATOR) slurm | gzip -9n >sample-data/records/sacct.txt.gz
	$(GENERATOR) sge | gzip -9n >sample-data/records/accounting.gz
	$(GENERATOR) condor | gzip -9n >sample-data/records/history.gz
	$(GENERATOR) mountstats | gzip -9n >sample-data/records/node065.nfs.gz
	$(GENERATOR) ps | gzip -9n >sample-data/records/login1.ps.gz
	$(GENERATOR) sdiag | gzip -9n >sample-data/records/sdiag.txt.gz
	$(GENERATOR) lmod | gzip -9n >sample-data/records/lmod.log.gz
	$(GENERATOR) nodes | gzip -9n >sample-data/records/nodes.txt.gz
	$(GENERATOR) gpus | gzip -9n >sample-data/records/node901.gpu.gz
	$(GENERATOR) scans | gzip -9n >sample-data/records/home.scan.gz
