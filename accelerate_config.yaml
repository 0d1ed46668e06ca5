# Read only when named: accelerate launch --config_file accelerate_config.yaml --num_processes 2 train/classify.py
compute_environment: LOCAL_MACHINE
# MULTI_GPU is also what starts several processes on a CPU; MULTI_CPU silently starts one.
distributed_type: MULTI_GPU
num_processes: 1
num_machines: 1
machine_rank: 0
main_process_port: 0
mixed_precision: "no"
dynamo_config:
  dynamo_backend: "NO"
