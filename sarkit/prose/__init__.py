"""Free prose: its reader (`draft`), the judge of its claims (`ledger`), the rubric `strict`, and the tie-out."""
