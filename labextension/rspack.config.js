// The default ids are hashes that depend on the checkout's path, and the bundle must be the same everywhere.
module.exports = { optimization: { moduleIds: 'natural', chunkIds: 'natural' } };
