"""One learner of a suite, fitted on all labelled rows and kept for new ones."""
