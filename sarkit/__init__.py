"""All that stands around the reward: commands, data, training, evaluation and the reader of free prose."""
