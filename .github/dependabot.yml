version: 2
updates:
  - package-ecosystem: npm
    directories: [/, /bench]
    schedule: { interval: weekly }
    groups:
      compatible:
        update-types: [minor, patch]

  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
    groups:
      actions:
        patterns: ['*']

  - package-ecosystem: docker
    directory: /
    schedule: { interval: weekly }

  - package-ecosystem: docker-compose
    directory: /
    schedule: { interval: weekly }
    ignore:
      # A new major version cannot open the old one's data.
      - dependency-name: postgres
        update-types: ['version-update:semver-major']
