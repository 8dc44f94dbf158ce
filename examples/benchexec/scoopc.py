"""BenchExec's tool-info module for scoopc."""

from benchexec import result
from benchexec.tools.template import BaseTool2, UnsupportedFeatureException

PREFIX = "result: "
# Of the limit on memory, this part is left for reading the program and for the report.
RESERVE = 0.2


class Tool(BaseTool2):
    """A compiler and verifier for concurrent programs."""

    REQUIRED_PATHS = ["."]

    def name(self):
        return "scoopc"

    def executable(self, tool_locator):
        return tool_locator.find_executable("scoopc")

    def version(self, executable):
        return self._version_from_tool(executable, line_prefix="scoopc")

    def cmdline(self, executable, options, task, rlimits):
        if not task.property_file:
            raise UnsupportedFeatureException("scoopc needs a property file")
        command = [executable, "check", *task.input_files, "--property-file", task.property_file]
        limits = {
            "--data-model": (task.options or {}).get("data_model"),
            "--jobs": rlimits.cpu_cores,
            "--max-memory": rlimits.memory and int(rlimits.memory * (1 - RESERVE)),
            "--witness": "witness.yml",
        }
        for flag, value in limits.items():
            if value and flag not in options:
                command += [flag, str(value)]
        return command + list(options)

    def determine_result(self, run):
        words = [line[len(PREFIX) :].strip() for line in run.output if line.startswith(PREFIX)]
        return words[-1] if words else result.RESULT_ERROR
