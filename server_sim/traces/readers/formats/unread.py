"""Files that people bring, and that hold no log. The refusal says what to run instead."""

import re
from collections.abc import Sequence

from server_sim.i18n import Phrase
from server_sim.i18n import phrase as _
from server_sim.traces.readers.rows import SACCT_COMMAND

RECORD_COMMAND = "server-sim record usage.csv"
_CONDOR = (
    "condor_history -af:h Owner QDate JobStartDate RemoteWallClockTime RequestCpus RequestGpus"
)
_ACCOUNTING = "cat $SGE_ROOT/default/common/accounting"
_LSB_ACCT = "cat $LSB_SHAREDIR/*/logdir/lsb.acct*"
_PBS = "cat $PBS_HOME/server_priv/accounting/*"

# A line of the file, the program that printed it, and what to run instead.
_PROGRAMS = [
    (r"top - \d\d:\d\d|PID +USER +PR +NI ", "top", RECORD_COMMAND),
    (r"(\S+ +){0,4}PID +(\S+ +){0,12}(COMMAND|CMD|TIME|%CPU|ELAPSED)\b", "ps", RECORD_COMMAND),
    (r".{1,20}\|v[23]\|", "dump-acct", RECORD_COMMAND),
    (r"\S.{20,60} \d+\.\d\d secs \w{3} \w{3} ", "lastcomm", RECORD_COMMAND),
    (r"ATOP - \S+", "atop", "atop -r FILE -P PRG,PRC,PRM,CPU,MEM"),
    (r"\S+( [AP]M)? +CPU +%user? ", "sar", RECORD_COMMAND),
    (r"ID +OWNER +SUBMITTED |ClusterId = \d", "condor_history", _CONDOR),
    (r"JOBID +PARTITION +NAME ", "squeue", SACCT_COMMAND),
    (r"Configuration data as of |PartitionName=", "scontrol", SACCT_COMMAND),
    (r"ru_wallclock +\d", "qacct", _ACCOUNTING),
    (r"job-ID +prior ", "qstat", _ACCOUNTING),
    (r"Job [Ii][Dd]( +(Name|Username) |: \d)", "qstat", _PBS),
    (r"JOBID +USER +STAT +QUEUE ", "bjobs", _LSB_ACCT),
]


def why_not(first_lines: Sequence[str]) -> Phrase | None:
    starts = [line.lstrip()[:300] for line in first_lines]
    for signature, program, command in _PROGRAMS:
        if any(re.match(signature, line) for line in starts):
            return _(
                "is output of %(program)s, which does not tell who had how many cores, and when. "
                "Make a log with: %(command)s",
                program=program,
                command=command,
            )
    return None
