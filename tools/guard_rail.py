"""Print what AWS's guard rail finds wrong, as a sorted JSON list of "CHECK path: message".

Given one schema, it applies the linting rules. Given an old and a new one, it applies the compatibility rules.
The guard rail's own command exits 0 whatever it finds, and its --json prints Python.
"""

import json
import sys
from pathlib import Path

from rpdk.guard_rail.core.data_types import Stateful, Stateless
from rpdk.guard_rail.core.runner import exec_compliance


def main() -> None:
    schemas = [json.loads(Path(name).read_text(encoding="utf-8")) for name in sys.argv[1:]]
    if len(schemas) == 1:
        task = Stateless(schemas=schemas, rules=[])
    else:
        old, new = schemas
        task = Stateful(previous_schema=old, current_schema=new, rules=[], print_diff_to_console=False)
    [result] = exec_compliance(task)
    rules = [*result.non_compliant.values(), *result.warning.values()]
    print(json.dumps(sorted({f"{check.check_id} {check.path}: {check.message}" for rule in rules for check in rule})))


if __name__ == "__main__":
    main()
