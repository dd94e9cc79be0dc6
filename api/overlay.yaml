overlay: 1.0.0
info: {title: What the Go code leaves out, version: "1"}
actions:
  - target: $.paths['/rank'].post.parameters
    description: A parameter would change the arguments of the client's Rank methods. IdempotencyKey sets the header.
    remove: true
