# shellcheck shell=bash
# A stand-in for nvidia-smi, for the tests of jobaudit-gpu-snapshot. The UUIDs are those of the four
# GPUs that HTCondor simulates.

GPU_UUIDS=(GPU-{a0,b1,c2,d3}223334-4445-5667-899a-abbccddeeff0)

# make_nvidia_smi DIR: writes DIR/nvidia-smi. Each file DIR/busy/PID holds "DEVICE PERCENT": that
# process computes on that GPU, which is named by its index or by the start of its UUID.
make_nvidia_smi() {
    mkdir -p "$1/busy"
    chmod 1777 "$1/busy"
    printf '%s\n' "${GPU_UUIDS[@]}" >"$1/uuids"
    cat >"$1/nvidia-smi" <<'SCRIPT'
#!/bin/sh
cd "$(dirname "$0")" || exit
for file in busy/*; do [ ! -f "$file" ] || echo "${file#busy/} $(cat "$file")"; done |
    awk -v query="$1" '
        FILENAME == "uuids" { uuid[count++] = $1; next }
        {
            for (i = 0; i < count; i++) if ($2 == i "" || index(uuid[i], $2) == 1) {
                use[i] += $3
                if (query == "--query-compute-apps=pid,gpu_uuid") print $1 ", " uuid[i]
            }
        }
        END {
            if (query == "--query-gpu=index,uuid,utilization.gpu,memory.used")
                for (i = 0; i < count; i++)
                    print i ", " uuid[i] ", " use[i] + 0 " %, " (use[i] ? 9000 : 0) " MiB"
        }' uuids -
SCRIPT
    chmod 755 "$1/nvidia-smi"
}
