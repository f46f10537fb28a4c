from mvbench import LearnerSpec

SPECS: list[LearnerSpec] = []
