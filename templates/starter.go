package templates

import _ "embed"

// StarterConfig is the text that ends a new mcpgen.yaml: an example of each setting, commented out.
//
//go:embed starter.yaml
var StarterConfig string
