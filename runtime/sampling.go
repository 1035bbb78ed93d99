package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A SamplingRequest is a server's request to have the client's language model continue a conversation.
type SamplingRequest struct {
	Messages      []SamplingMessage `json:"messages"`
	SystemPrompt  string            `json:"systemPrompt,omitempty"`
	MaxTokens     int               `json:"maxTokens"`
	Temperature   *float64          `json:"temperature,omitempty"`
	StopSequences []string          `json:"stopSequences,omitempty"`
	// ModelPreferences are advice. It is nil if the server has none.
	ModelPreferences *ModelPreferences `json:"modelPreferences,omitempty"`
	// Tools are what the model may ask for, with [ToolUseContent]. The server runs them, and samples again.
	Tools      []Tool      `json:"tools,omitempty"`
	ToolChoice *ToolChoice `json:"toolChoice,omitempty"`
	// Metadata is meant for the model's provider.
	Metadata json.RawMessage `json:"metadata,omitempty"`
}

func samplingRequestFrom(o wire.Object) (*SamplingRequest, error) {
	maxTokens, _ := o.Get("maxTokens").Int()
	req := &SamplingRequest{
		SystemPrompt:     o.Get("systemPrompt").Text(),
		MaxTokens:        int(maxTokens),
		ModelPreferences: modelPreferencesFrom(o.Get("modelPreferences").Object()),
		Metadata:         o.Get("metadata").Raw(),
	}
	if temperature := o.Get("temperature"); temperature.Present() {
		req.Temperature = new(temperature.Float())
	}
	if choice := o.Get("toolChoice"); choice.Present() {
		req.ToolChoice = &ToolChoice{Mode: choice.At("mode").Text()}
	}
	tools, err := o.Get("tools").List()
	if err != nil {
		return nil, err
	}
	for _, tool := range tools {
		req.Tools = append(req.Tools, toolFrom(tool))
	}
	messages, err := o.Get("messages").List()
	if err != nil {
		return nil, err
	}
	req.Messages = make([]SamplingMessage, len(messages))
	for i, message := range messages {
		req.Messages[i], err = samplingMessageFrom(message)
		if err != nil {
			return nil, err
		}
	}
	req.StopSequences, err = textsFrom(o.Get("stopSequences"))
	return req, err
}

// ModelPreferences say what matters to a server in the choice of a model. Priorities run from 0 to 1.
type ModelPreferences struct {
	Hints                []ModelHint `json:"hints,omitempty"`
	CostPriority         float64     `json:"costPriority,omitempty"`
	SpeedPriority        float64     `json:"speedPriority,omitempty"`
	IntelligencePriority float64     `json:"intelligencePriority,omitempty"`
}

func modelPreferencesFrom(o wire.Object) *ModelPreferences {
	if o == nil {
		return nil
	}
	preferences := &ModelPreferences{
		CostPriority:         o.Get("costPriority").Float(),
		SpeedPriority:        o.Get("speedPriority").Float(),
		IntelligencePriority: o.Get("intelligencePriority").Float(),
	}
	hints, _ := o.Get("hints").List() // they are only advice
	for _, hint := range hints {
		preferences.Hints = append(preferences.Hints, ModelHint{Name: hint.Get("name").Text()})
	}
	return preferences
}

// A ModelHint is part of the name of a model that a server would like.
type ModelHint struct {
	Name string `json:"name,omitempty"`
}

// A ToolChoice says whether the model must use a tool.
type ToolChoice struct {
	// Mode is "auto", "required" or "none".
	Mode string `json:"mode,omitempty"`
}

// A SamplingMessage is one turn of a conversation.
type SamplingMessage struct {
	Role    Role
	Content []Content
}

// Text returns the message's text blocks, joined by newlines.
func (m SamplingMessage) Text() string { return wire.Freeze(joinText(m.Content)) }

// MarshalJSON writes a lone block without a list around it, as every revision accepts.
func (m SamplingMessage) MarshalJSON() ([]byte, error) {
	members, err := m.members()
	return members.JSON(), err
}

// UnmarshalJSON reads one block or a list of them.
func (m *SamplingMessage) UnmarshalJSON(data []byte) error {
	members, err := parseObject(data, "a sampling message")
	if err != nil {
		return err
	}
	*m, err = samplingMessageFrom(members)
	return err
}

func samplingMessageFrom(o wire.Object) (SamplingMessage, error) {
	content, err := readMessageContent(o.Get("content"))
	return SamplingMessage{Role(o.Get("role").Text()), content}, err
}

func (m SamplingMessage) members() (wire.Object, error) {
	var content any = m.Content
	switch len(m.Content) {
	case 0:
		content = TextContent("")
	case 1:
		content = m.Content[0]
	}
	encoded, err := codec.Append(nil, content)
	return wire.Object{}.With("role", wire.String(string(m.Role))).With("content", encoded), err
}

// A SamplingResult is the model's turn.
type SamplingResult struct {
	// Role is [RoleAssistant] if left empty.
	Role Role
	// Content may hold more than one block from revision 2025-11-25.
	Content []Content
	// Model names the model that was used.
	Model string
	// StopReason is "endTurn", "stopSequence", "maxTokens", "toolUse" or the provider's own, if known.
	StopReason string
}

// MarshalJSON writes the result as the protocol does.
func (r SamplingResult) MarshalJSON() ([]byte, error) {
	members, err := SamplingMessage{cmp.Or(r.Role, RoleAssistant), r.Content}.members()
	members = members.With("model", wire.String(r.Model))
	if r.StopReason != "" {
		members = members.With("stopReason", wire.String(r.StopReason))
	}
	return members.JSON(), err
}

// UnmarshalJSON reads the result as the protocol writes it.
func (r *SamplingResult) UnmarshalJSON(data []byte) error {
	members, err := parseObject(data, "a sampling result")
	if err != nil {
		return err
	}
	message, err := samplingMessageFrom(members)
	*r = SamplingResult{message.Role, message.Content, members.Get("model").Text(), members.Get("stopReason").Text()}
	return err
}

// WithSampling lets the server use the client's language model, through handler. Several calls
// of it may run at once. To refuse, return an [*RPCError] with [CodeUserRejected].
func WithSampling(handler func(context.Context, *SamplingRequest) (*SamplingResult, error)) Option {
	return sessionOption(func(c *sessionConfig) { c.sampling = handler })
}

func (s *Session) sample(ctx context.Context, version string, params wire.Value) (wire.Value, error) {
	if s.config.sampling == nil {
		return nil, missingHandler(samplingFeature.option)
	}
	req, err := samplingRequestFrom(params.Object())
	if err != nil {
		return nil, &RPCError{Code: CodeInvalidParams, Message: err.Error()}
	}
	result, err := s.config.sampling(ctx, req)
	switch {
	case err != nil:
		return nil, err
	case result == nil:
		return nil, errors.New("the sampling handler returned neither a result nor an error")
	case len(result.Content) > 1 && version != "" && version < tasksVersion:
		return nil, fmt.Errorf("the sampling handler returned %d blocks, and protocol version %s takes one",
			len(result.Content), version)
	}
	return codec.Append(nil, result)
}
