package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/mcpgen/mcpgen/interop/bench/shop"
	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

const largestCatalog = "gitlab-go-individual.json"

type object = map[string]any

type query struct {
	Query string `json:"query"`
	Limit int64  `json:"limit"`
}

// item is the generated struct without its codecs, as a peer's user would write it.
type item shop.Item

type itemList struct {
	Items []item `json:"items"`
}

// stock holds the items of every reply, each about 180 bytes as JSON. Longer
// replies repeat it, so that checking them adds nothing to the heap.
var stock = func() []item {
	items := make([]item, 250)
	for i := range items {
		sku := int64(100_000 + 37*i)
		items[i] = item{
			SKU:     sku,
			Title:   fmt.Sprintf("Adjustable brass reading lamp, model %d", i),
			URL:     fmt.Sprintf("https://shop.example/lighting/%d", sku),
			Price:   float64(1999+25*i) / 100,
			InStock: i%3 != 0,
			Tags:    []string{"lighting", "brass", "desk"},
		}
	}
	return items
}()

func itemsOf(n int) itemList {
	return itemList{slices.Repeat(stock, n/len(stock)+1)[:n]}
}

func areStock[T item | shop.Item](items []T, n int) bool {
	for i := range items {
		got, want := item(items[i]), &stock[i%len(stock)]
		if got.SKU != want.SKU || got.Title != want.Title || got.URL != want.URL ||
			got.Price != want.Price || got.InStock != want.InStock || !slices.Equal(got.Tags, want.Tags) {
			return false
		}
	}
	return len(items) == n
}

// hasStockTitles leaves numbers aside, since the clients give them different Go types.
func hasStockTitles(output any, n int) bool {
	list, _ := output.(object)
	items, _ := list["items"].([]any)
	for i, it := range items {
		if members, _ := it.(object); len(members) != 6 || members["title"] != stock[i%len(stock)].Title {
			return false
		}
	}
	return len(items) == n
}

// event has the members of all three variants of [shop.Event].
type event struct {
	Kind   string  `json:"kind"`
	SKU    int64   `json:"sku"`
	Price  float64 `json:"price,omitzero"`
	Units  int64   `json:"units,omitzero"`
	Reason string  `json:"reason,omitzero"`
}

type eventList struct {
	Events []event `json:"events"`
}

func eventsOf(n int) *eventList {
	var list eventList
	for i, it := range itemsOf(n).Items {
		list.Events = append(list.Events, []event{
			{Kind: "sale", SKU: it.SKU, Price: it.Price},
			{Kind: "delivery", SKU: it.SKU, Units: int64(i)},
			{Kind: "recall", SKU: it.SKU, Reason: "The switch of this model can overheat."},
		}[i%3])
	}
	return &list
}

func (l *eventList) equal(other *eventList) bool { return slices.Equal(l.Events, other.Events) }

func (l *eventList) matches(events []shop.Event) bool {
	return slices.EqualFunc(l.Events, events, func(want event, got shop.Event) bool {
		switch {
		case got.Sale != nil:
			return want == event{Kind: "sale", SKU: got.Sale.SKU, Price: got.Sale.Price}
		case got.Delivery != nil:
			return want == event{Kind: "delivery", SKU: got.Delivery.SKU, Units: got.Delivery.Units}
		default:
			return got.Recall != nil && want == event{Kind: "recall", SKU: got.Recall.SKU, Reason: got.Recall.Reason}
		}
	})
}

func textResult(text string) object {
	return object{"content": []object{{"type": "text", "text": text}}}
}

// structuredResult holds v as structured content and again as text, as real servers send it.
func structuredResult(v any) (object, error) {
	text, err := json.Marshal(v)
	result := textResult(string(text))
	result["structuredContent"] = json.RawMessage(text)
	return result, err
}

// readTools returns the tools of a catalogue file.
func readTools(path string) ([]object, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var catalog struct{ Tools []object }
	err = json.Unmarshal(data, &catalog)
	return catalog.Tools, err
}

func largestListing(n int) (tools []object, names []string, err error) {
	path, err := referee.FindShared("corpus", largestCatalog)
	if err != nil {
		return nil, nil, err
	}
	tools, err = readTools(path)
	if err != nil {
		return nil, nil, err
	}
	for _, tool := range tools[:n] {
		names = append(names, fmt.Sprint(tool["name"]))
	}
	return tools[:n], names, nil
}
