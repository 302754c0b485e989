"""`make experiment`: `plan` lists the runs, `stages` carries them out, and `results` reads what they leave."""
