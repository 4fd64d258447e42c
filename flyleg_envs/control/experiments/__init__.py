"""Virtual experiments: stimulation, a force probe, and lesions."""
