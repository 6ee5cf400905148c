"""Reports, downloads and the static site, for pages, the API and commands alike."""
