project('singular_values', 'cpp', default_options: ['buildtype=release', 'cpp_std=c++20'])

# An installed reprise, or else a clone in subprojects/reprise.
reprise = dependency('reprise-gpu', fallback: 'reprise', default_options: {'workloads': ['svd']})
executable('singular_values', 'singular_values.cpp', dependencies: reprise, link_language: 'cpp')
