# Copy into .gitlab-ci.yml.
performance-gate:
  tags: [gpu]
  # One job at a time: a second on the card would disturb the times.
  resource_group: gpu
  timeout: 90 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    # A merged results pipeline checks out a merge with the target's tip, and only it names that tip.
    - examples/ci/gate.sh "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
  artifacts:
    when: always
    paths: [reprise-gate]
    reports:
      junit: reprise-gate/junit.xml
