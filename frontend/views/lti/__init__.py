"""The pages that a launch from Canvas or Moodle passes through."""
