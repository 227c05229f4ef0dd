from io import BytesIO

from server_sim.traces import ReadOptions, read_log
from tests.support.needs import PUBLIC_DATA, needs

PUBLIC_LOGS = PUBLIC_DATA / "traces"
needs_public_logs = needs("public data")
AWS_COLUMNS = (
    "State,JobID,ReqCPUS,ReqMem,ReqNodes,Constraints,Submit,Eligible,Start,Elapsed,Suspended,End,"
    "ExitCode,DerivedExitCode,AllocNodes,NCPUS,MaxDiskRead,MaxDiskWrite,MaxPages,MaxRSS,MaxVMSize,"
    "CPUTime,UserCPU,SystemCPU,TotalCPU"
)
# On 32 cores, the light user's jobs take twice their time with no rule, and five times if gamed.
TWO_USERS = """user,submit,cores,runtime,server_cores
big,2026-03-02 09:00:00,48,36000,32
small,2026-03-02 10:00:00,16,600,32
small,2026-03-02 12:00:00,16,600,32
"""


def read(content, **reading):
    content = content.encode() if isinstance(content, str) else content
    return read_log(BytesIO(content), ReadOptions.parse(reading))


def log_of(jobs, heading="user,submit,cores,runtime"):
    return read("\n".join([heading, *(",".join(map(str, job)) for job in jobs)]))


def jobs_in(log):
    users = [log.names[number] for number in log.user]
    return list(zip(users, log.submit, log.cores, log.runtime, strict=True))


def counted(left_out):
    return {str(each.reason): each.count for each in left_out}
