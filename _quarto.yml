# nbs/build.py runs the notebooks and writes each as a .qmd file beside a copy of this one, in _proc/.
project:
  type: website
  output-dir: ../_docs
  render: ["*.qmd"]
  resources: ["lessons/*.ipynb"]

website:
  title: tsnb
  favicon: theme/icon.svg
  page-navigation: true
  bread-crumbs: false
  search:
    type: overlay
  navbar:
    logo: theme/icon.svg
    logo-alt: ""
    left:
      - { text: Course, href: lessons/01_splitting.qmd }
      - { text: Guides, href: guides/own_data.qmd }
      - { text: Reference, href: api/index.qmd }
  sidebar:
    - title: Course
      contents:
        - auto: "lessons/*.qmd"
    - title: Guides
      contents:
        - auto: "guides/*.qmd"
    - title: Reference
      collapse-level: 1
      contents:
        - { text: All public names, href: api/index.qmd }
        - { section: Data, contents: [auto: ["api/0*.qmd", "api/1[0-2]*.qmd"]] }
        - { section: "Splits, features, metrics", contents: [auto: "api/1[3-9]*.qmd"] }
        - { section: Models, contents: [auto: "api/[23]*.qmd"] }
        - { section: Engine, contents: [auto: "api/4*.qmd"] }
        - { section: "Scores, tuning, leaks", contents: [auto: "api/5*.qmd"] }
        - { section: Plots, contents: [auto: ["api/6*.qmd", "api/7[0-4]*.qmd"]] }
        - { section: Backtests and fits, contents: [auto: "api/7[5-9]*.qmd"] }
        - { section: "Widgets, command line", contents: [auto: "api/[89]*.qmd"] }

format:
  html:
    theme:
      light: [default, theme/site.scss, theme/light.scss]
      dark: [default, theme/site.scss, theme/dark.scss]
    respect-user-color-scheme: true
    highlight-style: a11y
    html-math-method: mathml # browsers draw it themselves, so nothing is fetched
    toc: true
    toc-depth: 3
    grid:
      sidebar-width: 260px
      body-width: 880px
      margin-width: 200px
