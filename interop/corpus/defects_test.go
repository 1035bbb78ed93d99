package corpus

import (
	"maps"
	"slices"
)

// defects lists each warning over the corpus, as "CATALOGUE TOOL POINTER". The reasons are model-labelled.
var defects = []exception{
	{"two different tools are listed under one name", []string{
		"smithery-agentesq-postman-weaviate-mcp-server update_object",
		"smithery-jimpick-mcp-json-db-collection-server connect_json_doc_database_to_cloud",
		"smithery-samihalawa-visual-ui-debug-agent-mcp batch_screenshot_urls",
	}},
	{"the whole schema sits under properties", []string{
		"smithery-6-mcp-server-rubygems get_gem_owners /inputSchema/properties",
		"smithery-6-mcp-server-rubygems get_gem_reverse_dependencies /inputSchema/properties",
		"smithery-6-mcp-server-rubygems get_gem_versions /inputSchema/properties",
		"smithery-6-mcp-server-rubygems get_owner_gems /inputSchema/properties",
		"smithery-6-mcp-server-rubygems get_rubygem_info /inputSchema/properties",
		"smithery-6-mcp-server-rubygems search_rubygems /inputSchema/properties",
	}},
	{"the input schema is empty but for $schema, though the tool takes arguments", []string{
		"gitlab create_branch /inputSchema",
		"gitlab create_issue /inputSchema",
		"gitlab create_merge_request /inputSchema",
		"gitlab create_or_update_file /inputSchema",
		"gitlab create_repository /inputSchema",
		"gitlab fork_repository /inputSchema",
		"gitlab get_file_contents /inputSchema",
		"gitlab push_files /inputSchema",
		"gitlab search_repositories /inputSchema",
	}},
	{"a default is not of its member's type", []string{
		"mcpm-armor-crypto swap_quote /inputSchema/$defs/SwapQuoteRequest/properties/slippage",
		"mcpm-uns-mcp create_gdrive_source /inputSchema/properties/extensions",
		"mcpm-uns-mcp update_gdrive_source /inputSchema/properties/extensions",
		"smithery-aman-amith-shastry-scientific-computation-mcp plot_function /inputSchema/properties/grid",
		"smithery-aman-amith-shastry-scientific-computation-mcp plot_vector_field /inputSchema/properties/bounds",
		"smithery-michaelneale-goose-app-maker-mcp app_error /inputSchema/properties/clear",
	}},
	{`"any" is not a type`, []string{
		"smithery-ibproduct-ib-mcp-cache-server store_data /inputSchema/properties/value",
	}},
	{"a required member is not described", []string{
		"smithery-flux159-mcp-server-modal deploy /inputSchema/required",
	}},
}

// repairs turn the broken schemas of a catalogue into what their server means,
// so that the validator can judge values. The generator gets them unrepaired.
var repairs = map[string]struct {
	reason string
	apply  func(node object)
}{
	"notion-hosted": {
		"each side of an allOf forbids the members of the other, so no value fits",
		func(node object) {
			sides, _ := node["allOf"].([]any)
			for _, side := range sides {
				branches, _ := side.(object)["anyOf"].([]any)
				for _, branch := range append(branches, side) {
					delete(branch.(object), "additionalProperties")
				}
			}
		},
	},
	"smithery-6-mcp-server-rubygems": {
		"the whole schema sits under properties",
		func(node object) {
			if inner, _ := node["properties"].(object); inner["type"] == "object" {
				maps.Copy(node, inner)
			}
		},
	},
	"smithery-api7-apisix-mcp": {
		"an enum repeats a value",
		func(node object) {
			if values, ok := node["enum"].([]any); ok {
				seen := map[any]int{}
				node["enum"] = slices.DeleteFunc(values, func(v any) bool { seen[v]++; return seen[v] > 1 })
			}
		},
	},
	"smithery-ibproduct-ib-mcp-cache-server": {
		`"any" is not a type`,
		func(node object) {
			if node["type"] == "any" {
				delete(node, "type")
			}
		},
	},
}
