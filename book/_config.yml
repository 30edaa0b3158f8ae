# Jupyter Book's settings. `salmonlib build` runs the chapters, gives the study's title and compiles the site.
title: salmonlib
project: salmonlib
author: ""
copyright: ""

execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  favicon: _static/icon.svg
  extra_footer: Made with salmonlib and Jupyter Book.
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    html_context: { default_mode: auto }
    html_copy_source: false
    html_show_copyright: false
    html_show_search_summary: false # search.js writes them, also from file://.
    html_use_index: false
    mathjax_path: mathjax/tex-chtml.js
    myst_dmath_double_inline: true
    myst_heading_anchors: 3
    numfig: false
    smartquotes_action: q # Leaves the two hyphens of an option alone.
    toc_object_entries_show_parents: hide
    html_theme_options:
      logo:
        text: salmonlib
      navbar_persistent: [] # With the default, the search box is doubled and the sidebar's button is dead.
      footer_content_items: [extra-footer.html]
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
      use_download_button: false
      use_fullscreen_button: false
