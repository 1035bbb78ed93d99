package memory_test

import (
	"testing"

	"scratch/live"
	"scratch/stdio/memory"
)

func TestGraphOutlivesTheProcess(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, memory.Connect)
		entities := []memory.Entity{
			{Name: "lamp", EntityType: "product", Observations: []string{"made of brass"}},
			{Name: "lighting", EntityType: "aisle"}, // The server insists on a list of observations.
		}
		relations := []memory.Relation{{From: "lamp", To: "lighting", RelationType: "is kept in"}}
		created := live.Must(c.CreateEntities(ctx, memory.CreateEntitiesParams{Entities: entities}))(t)
		entities[1].Observations = []string{}
		live.Equal(t, created.Output.Entities, entities)
		live.Must(c.CreateRelations(ctx, memory.CreateRelationsParams{Relations: relations}))(t)
		live.Check(t, c.Close())

		c = live.Connect(t, s, memory.Connect)
		graph := live.Must(c.ReadGraph(ctx, memory.ReadGraphParams{}))(t)
		live.Equal(t, graph.Output, memory.ReadGraphOutput{Entities: entities, Relations: relations})
		found := live.Must(c.SearchNodes(ctx, memory.SearchNodesParams{Query: "brass"}))(t)
		live.Equal(t, found.Output.Entities, entities[:1])

		deleted := live.Must(c.DeleteEntities(ctx, memory.DeleteEntitiesParams{EntityNames: []string{"lamp"}}))(t)
		live.Equal(t, deleted.Output.Success, true)
		live.Equal(t, live.Must(c.ReadGraph(ctx, memory.ReadGraphParams{}))(t).Output.Entities, entities[1:])
	})
}
