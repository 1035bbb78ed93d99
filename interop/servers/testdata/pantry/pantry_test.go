package pantry_test

import (
	"errors"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/live"
	"scratch/stdio/pantry"
)

func TestWrappedResults(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, pantry.Connect)
		live.Equal(t, live.Must(c.Scale(ctx, pantry.ScaleParams{Servings: 1<<53 + 1}))(t).Output, 1<<54+2)
		live.Equal(t, live.Must(c.Scale(ctx, pantry.ScaleParams{Servings: 4, Factor: new(int64(0))}))(t).Output, 0)

		reports := live.NewInbox[runtime.Progress]()
		live.Equal(t, live.Must(c.Simmer(ctx, pantry.SimmerParams{Steps: 2}, runtime.WithProgress(reports.Put)))(t).Output, "done")
		live.Equal(t, []float64{reports.Next(t).Progress, reports.Next(t).Progress}, []float64{1, 2})
	})
}

func TestRecursionMapsAndTuples(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, pantry.Connect)
		pie := pantry.Recipe{Name: "pie", Parts: []pantry.Recipe{
			{Name: "crust", Parts: []pantry.Recipe{{Name: "flour"}, {Name: "butter"}}},
			{Name: "butter"},
		}}
		counts := live.Must(c.Ingredients(ctx, pantry.IngredientsParams{Recipe: pie}))(t)
		live.Equal(t, counts.Output, map[string]int64{"flour": 1, "butter": 2})

		swapped := live.Must(c.Swap(ctx, pantry.SwapParams{Pair: pantry.SwapPair{Item0: "eggs", Item1: 6}}))(t)
		live.Equal(t, swapped.Output, pantry.SwapOutput{Item0: 6, Item1: "eggs"})
	})
}

func TestUnionsResourcesAndPrompts(t *testing.T) {
	live.Each(t, []string{"stdio", "HTTP"}, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, pantry.Connect)
		jar := pantry.StoreJar{Label: "black tea", Shelf: "dry", Amount: pantry.StoreAmountFromGrams(pantry.StoreAmountGrams{Grams: 12.5}), Tags: []string{}}
		stored := live.Must(c.Store(ctx, pantry.StoreParams{Jar: jar}))(t)
		live.Equal(t, stored.Output.Amount, jar.Amount)
		live.Equal(t, live.Must(c.Labels(ctx, pantry.LabelsParams{}))(t).Output, []string{"black tea"})

		live.Equal(t, live.Must(c.Resources.Rules(ctx))(t).Text(), "First in, first out.")
		live.Equal(t, live.Must(c.Resources.ShelfOf(ctx, pantry.ShelfOfResourceParams{Label: "black tea"}))(t).Text(), "dry")
		live.Equal(t, live.Must(c.Prompts.Menu(ctx, pantry.MenuPromptParams{Course: "soup"}))(t).Text(), "Suggest a plain soup.")

		live.Must(c.Take(ctx, pantry.TakeParams{Label: "black tea"}))(t)
		_, err := c.Take(ctx, pantry.TakeParams{Label: "black tea"})
		failure, ok := errors.AsType[*runtime.ToolError](err)
		if !ok {
			t.Fatalf("got %v, want a ToolError", err)
		}
		live.Equal(t, failure.Result.Text(), "no jar is labelled black tea")
	})
}
