#!/usr/bin/env bash
# start_slurm.sh FOLDER: a Slurm of two nodes, until it is killed. Run it in namespaces of its own.
set -euo pipefail
folder=$1
ip link set lo up
# The resolver gives no address on a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
hostname localhost

head -c 128 /dev/urandom >"$folder/munge.key"
chmod 600 "$folder/munge.key"
cat >"$folder/slurm.conf" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.2)
SlurmUser=root
# A requeued task waits until its credential has expired.
AuthInfo=socket=$folder/munge,cred_expire=15
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool-%n
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/%n.pid
SlurmctldLogFile=$folder/controller.log
SlurmdLogFile=$folder/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node[1-2] NodeHostname=localhost NodeAddr=127.0.0.2,127.0.0.2 Port=[17001-17002] CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
END
export SLURM_CONF=$folder/slurm.conf
munged --force --key-file="$folder/munge.key" --socket="$folder/munge" --pid-file="$folder/munge.pid" \
  --log-file="$folder/munge.log" --seed-file="$folder/munge.seed"
slurmctld -D &
slurmd -D -N node1 &
slurmd -D -N node2 &
wait
