package runtime

import "slices"

// The protocol's revisions are dates, so they compare as strings.
const (
	// statelessVersion is the first revision without a handshake.
	statelessVersion   = "2026-07-28"
	tasksVersion       = "2025-11-25"
	elicitationVersion = "2025-06-18"
)

var handshakeVersions = []string{tasksVersion, elicitationVersion, "2025-03-26", "2024-11-05"}

// ProtocolVersions returns the revisions of the protocol that this package speaks, newest first.
func ProtocolVersions() []string {
	return slices.Concat([]string{statelessVersion}, handshakeVersions)
}

const (
	metaPrefix         = "io.modelcontextprotocol/"
	metaVersion        = metaPrefix + "protocolVersion"
	metaCapabilities   = metaPrefix + "clientCapabilities"
	metaClientInfo     = metaPrefix + "clientInfo"
	metaServerInfo     = metaPrefix + "serverInfo"
	metaLogLevel       = metaPrefix + "logLevel"
	metaSubscriptionID = metaPrefix + "subscriptionId"
	metaRelatedTask    = metaPrefix + "related-task"
	tasksExtension     = metaPrefix + "tasks"
)

// The methods that more than one part of the engine knows.
const (
	methodInitialize   = "initialize"
	methodDiscover     = "server/discover"
	methodPing         = "ping"
	methodCallTool     = "tools/call"
	methodGetPrompt    = "prompts/get"
	methodReadResource = "resources/read"
	methodSubscribe    = "resources/subscribe"
	methodUnsubscribe  = "resources/unsubscribe"
	methodListen       = "subscriptions/listen"
	methodCancelled    = "notifications/cancelled"
	methodRoots        = "roots/list"
	methodSample       = "sampling/createMessage"
	methodElicit       = "elicitation/create"
	methodGetTask      = "tasks/get"
	methodTaskResult   = "tasks/result"
	methodCancelTask   = "tasks/cancel"
)
