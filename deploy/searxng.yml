use_default_settings: true
server:
  limiter: false  # it would allow four JSON requests an hour; the service has no published port
search:
  formats: [html, json]
