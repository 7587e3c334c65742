#include "ingest/format.h"

extern const Format condor_autoformat_format;
extern const Format condor_epochs_format;
extern const Format condor_event_log_format;
extern const Format condor_headerless_format;
extern const Format condor_history_format;
extern const Format condor_json_format;
extern const Format condor_long_format;
extern const Format condor_status_format;
extern const Format condor_table_format;
extern const Format condor_xml_format;
extern const Format dump_acct_format;
extern const Format find_print0_format;
extern const Format find_print_format;
extern const Format find_printf_format;
extern const Format gpfs_escaped_format;
extern const Format gpfs_format;
extern const Format gpu_snapshot_format;
extern const Format jobcomp_format;
extern const Format lmod_format;
extern const Format lustre_format;
extern const Format mountstats_format;
extern const Format pacct_format;
extern const Format ps_format;
extern const Format qacct_jobs_format;
extern const Format qacct_summary_format;
extern const Format qhost_format;
extern const Format sacct_format;
extern const Format sacct_json_format;
extern const Format sacct_yaml_format;
extern const Format scan_format;
extern const Format scontrol_nodes_format;
extern const Format sdiag_format;
extern const Format seff_format;
extern const Format sge_colon_format;
extern const Format sge_json_format;
extern const Format squeue_format;
extern const Format swf_format;
extern const Format user_table_format;

/* Of equal bids, the first wins. */
const Format *const format_table[] = {
    &condor_autoformat_format,
    &condor_epochs_format,
    &condor_event_log_format,
    &condor_headerless_format,
    &condor_history_format,
    &condor_json_format,
    &condor_long_format,
    &condor_status_format,
    &condor_table_format,
    &condor_xml_format,
    &dump_acct_format,
    &find_print0_format,
    &find_print_format,
    &find_printf_format,
    &gpfs_escaped_format,
    &gpfs_format,
    &gpu_snapshot_format,
    &jobcomp_format,
    &lmod_format,
    &lustre_format,
    &mountstats_format,
    &pacct_format,
    &ps_format,
    &qacct_jobs_format,
    &qacct_summary_format,
    &qhost_format,
    &sacct_format,
    &sacct_json_format,
    &sacct_yaml_format,
    &scan_format,
    &scontrol_nodes_format,
    &sdiag_format,
    &seff_format,
    &sge_colon_format,
    &sge_json_format,
    &squeue_format,
    &swf_format,
    &user_table_format,
    NULL,
};
