# Values for the JupyterHub Helm chart, version 4. See docs/hosting.md.

singleuser:
  # Set these to where you have pushed the image.
  image:
    name: jazzlab
    tag: "0.1.0"
  cpu:
    guarantee: 0.1
    limit: 1
  memory:
    guarantee: 1G
    limit: 2G
  storage:
    type: dynamic
    capacity: 1Gi
    homeMountPath: /home/jovyan
  # Jasmin's native code is x86-64.
  nodeSelector:
    kubernetes.io/arch: amd64

hub:
  activeServerLimit: 200
  config:
    # Students choose a password, and cannot log in until the lecturer has authorised them.
    JupyterHub:
      authenticator_class: native
    Authenticator:
      admin_users: [lecturer]
      allow_all: true
    NativeAuthenticator:
      open_signup: false
      minimum_password_length: 10
      check_common_password: true
      allowed_failed_logins: 10
      seconds_before_next_try: 600  # Its help gives this as the default, but that is 0.
  extraConfig:
    sign-up-pages: |
      import os, nativeauthenticator
      c.JupyterHub.template_paths = [os.path.join(os.path.dirname(nativeauthenticator.__file__), "templates")]

# Not reachable from outside at first, so that the lecturer can sign up before anyone else can.
proxy:
  service:
    type: ClusterIP

# A server that has been idle for an hour is stopped. Its volume stays.
cull:
  enabled: true
  timeout: 3600
