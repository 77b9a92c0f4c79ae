title: Data Mining, Step by Step
author: the dmlib course authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "_build", "**.ipynb_checkpoints"]

execute:
  execute_notebooks: "off"  # the site shows the stored outputs; nbval checks them

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  favicon: book/_static/icon.svg

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: course.tex

sphinx:
  local_extensions:
    downloads: book/_ext
    language: book/_ext
    paper: book/_ext
    practice: book/_ext
    source: book/_ext
    glossary: book/_ext
  config:
    # In place of Jupyter Book's own list, whose sphinx_thebe raises a script error on every page.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx.ext.autodoc
      - sphinx-mathjax-offline
      - language
      - downloads
      - paper
      - practice
      - source
      - glossary
    language: en
    locale_dirs: [book/_locale]
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [course.css, practice.css, api.css]
    html_js_files: [fit.js]
    mathjax3_config:
      chtml: {mtextInheritFont: true}  # the font of the formulas has no accented letters
    html_context: {default_mode: auto}  # without this the theme reports an error on a first visit
    html_theme_options:
      navbar_persistent: []  # without this the phone menu does not open
      article_header_end: [other-edition, article-header-buttons]
      use_download_button: true
      use_fullscreen_button: false
      home_page_in_toc: true
      search_bar_text: Search the course
      extra_footer: An independent companion to ITA's AO-702. Text and code are under the MIT licence.
    latex_elements:
      papersize: a4paper
      extraclassoptions: openany,oneside
      sphinxsetup: verbatimforcewraps=true
      fvset: \fvset{fontsize=\footnotesize}
      tableofcontents: \renewcommand{\contentsname}{Contents}\sphinxtableofcontents
      # The lessons carry their own numbers.
      preamble: \setcounter{secnumdepth}{-2}\setcounter{tocdepth}{0}
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code of the figure
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    copybutton_prompt_text: '>>> |\.\.\. '  # an example is copied without its prompts and its output
    copybutton_prompt_is_regexp: true
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    autodoc_member_order: bysource
    autodoc_inherit_docstrings: false
    autodoc_default_options:  # our own methods, and none of those that scikit-learn adds
      inherited-members: >-
        BaseEstimator, ClassifierMixin, RegressorMixin, ClusterMixin, TransformerMixin, DensityMixin,
        ClassNamePrefixFeaturesOutMixin, _SetOutputMixin, _MetadataRequester, BaseException, tuple
      exclude-members: >-
        set_fit_request, set_partial_fit_request, set_predict_request, set_score_request,
        set_transform_request, set_inverse_transform_request, get_feature_names_out
    add_module_names: false
