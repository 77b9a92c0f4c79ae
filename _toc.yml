format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/opening
      - file: book/programme
      - file: book/students
  - caption: Classification
    chapters:
      - file: lessons/aula01_naive_bayes
        sections:
          - file: lessons/exercises/aula01_exercises
            title: Exercises
      - file: lessons/aula02_discriminant_analysis
        sections:
          - file: lessons/exercises/aula02_exercises
            title: Exercises
      - file: lessons/aula03_decision_trees
        sections:
          - file: lessons/exercises/aula03_exercises
            title: Exercises
      - file: lessons/aula04_logistic_regression
        sections:
          - file: lessons/exercises/aula04_exercises
            title: Exercises
      - file: lessons/aula05_support_vector_machines
        sections:
          - file: lessons/exercises/aula05_exercises
            title: Exercises
      - file: lessons/aula06_knn_and_evaluation
        sections:
          - file: lessons/exercises/aula06_exercises
            title: Exercises
      - file: lessons/aula07_ensembles
        sections:
          - file: lessons/exercises/aula07_exercises
            title: Exercises
      - file: lessons/aula08_classifier_practice
        sections:
          - file: lessons/exercises/aula08_exercises
            title: Exercises
  - caption: Unsupervised learning
    chapters:
      - file: lessons/aula09_hierarchical_clustering
        sections:
          - file: lessons/exercises/aula09_exercises
            title: Exercises
      - file: lessons/aula10_dimension_reduction
        sections:
          - file: lessons/exercises/aula10_exercises
            title: Exercises
      - file: lessons/aula11_partitional_clustering
        sections:
          - file: lessons/exercises/aula11_exercises
            title: Exercises
      - file: lessons/aula12_unsupervised_practice
        sections:
          - file: lessons/exercises/aula12_exercises
            title: Exercises
  - caption: The project
    chapters:
      - file: lessons/aula13_project_design
        sections:
          - file: lessons/exercises/aula13_exercises
            title: Exercises
      - file: lessons/aula14_project_modelling
        sections:
          - file: lessons/exercises/aula14_exercises
            title: Exercises
      - file: lessons/aula15_presenting_results
        sections:
          - file: lessons/exercises/aula15_exercises
            title: Exercises
      - file: lessons/aula16_reviewing_projects
        sections:
          - file: lessons/exercises/aula16_exercises
            title: Exercises
      - file: lessons/project/report_template
      - file: lessons/project/clustering_template
      - file: lessons/project/association_template
      - file: lessons/project/outlier_template
      - file: book/rubrics
      - file: book/project_ideas
  - caption: Three lectures
    chapters:
      - file: lessons/lecture1_association_rules
        sections:
          - file: lessons/exercises/lecture1_exercises
            title: Exercises
      - file: lessons/lecture2_networks_and_prediction
        sections:
          - file: lessons/exercises/lecture2_exercises
            title: Exercises
      - file: lessons/lecture3_clusters_and_outliers
        sections:
          - file: lessons/exercises/lecture3_exercises
            title: Exercises
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/errata
      - file: book/data
      - file: book/own_data
      - file: book/instructors
      - file: book/exams
      - file: book/term
      - file: book/grading
      - file: book/own_exercises
      - file: book/speed
      # These pages are only in English. With a title here, the Portuguese menu can translate it.
      - file: book/contributing
        title: Contributing
      - file: book/api/index
        title: The dmlib library
        sections:
          - file: book/api/classification
            title: Classifiers
          - file: book/api/regression
            title: Regression
          - file: book/api/evaluation
            title: Evaluation
          - file: book/api/clustering
            title: Clustering
          - file: book/api/reduction
            title: Dimension reduction
          - file: book/api/outliers
            title: Outliers
          - file: book/api/association
            title: Association rules
          - file: book/api/preparation
            title: Preparing a table
          - file: book/api/worked
            title: Worked solutions
          - file: book/api/datasets
            title: Data sets
          - file: book/api/plots
            title: Figures
          - file: book/api/exercises
            title: Exercises
