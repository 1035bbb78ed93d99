package corpus

import (
	"encoding/json"
	"slices"
	"strings"
)

// wholeNames are the names of the corpus's "number" members that hold whole numbers (model-labelled).
// Every other number is drawn with fractions too, so the round trip fails if the generator makes it an int64.
var wholeNames = strings.Fields(`
	after_id aggResultsCount alertNumber associationTypeId before_id chunkNumber citationsLimit
	classicIndexesCount clickCount comment_id commentId connectionLimit contextLines conversationIndex count
	current_offset currentOffset deletedCount discussionNumber end_line errorCount field_id fieldsCount
	findingNumber fromId id imageMaxCount index inputFieldsTotalCount insertedCount instanceIDs issue_number
	item_id itemCount job_id keyCount latestId limit line matchedCount max_citations max_num_results max_results
	max_tokens maxCharacters maxDepth maxFolderSize maxRecords maxResults maxSize maxTokens modifiedCount
	next_offset num_results numCandidates numDimensions numResults offset page page_size pageIndex pageIndexes
	pageSize parentId per_page perPage pid project_number pull_number pull_request_number pullNumber
	queryResultsCount referencesLimit related_issue_number repeatCount resourceId responseBytesLimit reviewCount
	run_id sampleSize searchIndexesCount shownCount size start_line startIndex startLine sub_issue_id
	suggestionCount tabId tabIds tail_lines templateId thoughtNumber totalCount totalItemCount uid upsertedCount
	warningCount`)

// drawWhole narrows the members of a schema that are named in wholeNames to whole numbers.
func drawWhole(schema object) {
	properties, _ := schema["properties"].(object)
	for name, property := range properties {
		if !slices.Contains(wholeNames, name) {
			continue
		}
		if member, _ := property.(object); member["properties"] != nil {
			continue
		}
		eachObject(property, func(part object) {
			types, _ := part["type"].([]any)
			name, _ := part["type"].(string)
			if name != "number" && !slices.Contains(types, "number") {
				return
			}
			part["multipleOf"] = json.Number("1")
			if part["maximum"] == nil {
				part["maximum"] = json.Number("9007199254740991")
			}
		})
	}
}
