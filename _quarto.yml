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
        # Unless a pattern has * right after its folder, Quarto makes that folder one more level of the menu.
        - { section: Data, contents: [auto: ["api/*0?_*.qmd", "api/*1[0-2]_*.qmd"]] }
        - { section: "Splits, features, metrics", contents: [auto: "api/*1[3-9]_*.qmd"] }
        - { section: Models, contents: [auto: "api/*[23]?_*.qmd"] }
        - { section: Engine, contents: [auto: "api/*4?_*.qmd"] }
        - { section: "Scores, tuning, leaks", contents: [auto: "api/*5?_*.qmd"] }
        - { section: Plots, contents: [auto: ["api/*6?_*.qmd", "api/*7[0-4]_*.qmd"]] }
        - { section: Backtests and fits, contents: [auto: "api/*7[5-9]_*.qmd"] }
        - { section: "Widgets, command line", contents: [auto: "api/*[89]?_*.qmd"] }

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
