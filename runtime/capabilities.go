package runtime

import (
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/remedy"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A clientFeature is something that a server may ask of the client, given a handler.
type clientFeature struct{ capability, option string }

var (
	rootsFeature       = clientFeature{"roots", "WithRoots"}
	samplingFeature    = clientFeature{"sampling", "WithSampling"}
	elicitationFeature = clientFeature{"elicitation", "WithElicitation"}
	clientFeatures     = []clientFeature{rootsFeature, samplingFeature, elicitationFeature}
)

// A missingHandler is the name of the option that would have let a server's request be answered.
type missingHandler string

func (option missingHandler) Error() string {
	return fmt.Sprintf("the server needs a handler that was not given: connect with %v", option.Unwrap())
}

func (option missingHandler) Unwrap() error {
	return remedy.Setting{Option: "runtime." + string(option)}
}

// A declaration says to whom the client declares its capabilities.
type declaration struct {
	version string
	// tasks says that a stateless server has the tasks extension.
	tasks bool
	// bare leaves out what 2025-11-25 added, and lauren adds a member for that library: see quirks.go.
	bare, lauren bool
}

// capabilities declares the extensions, and the features whose handlers were given, as far as the version has them.
func (c *sessionConfig) capabilities(d declaration) wire.Object {
	supported := wire.Value(`{}`)
	detailed := d.version >= tasksVersion && !d.bare
	var declared, hosted wire.Object

	if c.roots != nil {
		var settings wire.Object
		if d.version < statelessVersion {
			settings = settings.With("listChanged", wire.Value(`true`))
		}
		declared = declared.With(rootsFeature.capability, settings.JSON())
	}
	if c.sampling != nil {
		var settings wire.Object
		if detailed {
			settings = settings.With("tools", supported)
		}
		declared = declared.With(samplingFeature.capability, settings.JSON())
		hosted = hosted.With(samplingFeature.capability, wire.Value(`{"createMessage":{}}`))
	}
	if c.elicitation != nil && d.version >= elicitationVersion {
		var settings wire.Object
		if detailed {
			settings = settings.With("form", supported).With("url", supported)
		}
		if detailed && d.lauren {
			settings = settings.With(laurenURLCapability, wire.Value(`true`))
		}
		declared = declared.With(elicitationFeature.capability, settings.JSON())
		hosted = hosted.With(elicitationFeature.capability, wire.Value(`{"create":{}}`))
	}
	if detailed && d.version == tasksVersion && hosted != nil {
		settings := wire.Object{}.With("cancel", supported).With("requests", hosted.JSON())
		declared = declared.With("tasks", settings.JSON())
	}

	extensions := slices.Clip(c.extensions)
	if d.tasks && extensions.Get(tasksExtension) == nil {
		extensions = extensions.With(tasksExtension, supported)
	}
	if len(extensions) > 0 {
		declared = declared.With("extensions", extensions.JSON())
	}
	return declared
}

func (c *sessionConfig) clientInfo() wire.Value {
	return wire.Object{}.With("name", wire.String(c.client.Name)).With("version", wire.String(c.client.Version)).JSON()
}
