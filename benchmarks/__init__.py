"""Speed and memory, each as a ratio from one run. See docs/performance.md."""
