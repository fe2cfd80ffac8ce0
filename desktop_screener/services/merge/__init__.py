"""The steps of merging a second reviewer's file. The command is `reviewers.merge_reviewer`."""
