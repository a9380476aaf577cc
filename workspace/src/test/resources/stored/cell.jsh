// Kiln 0.1.0 ran this cell and then save(folder), which made 0.1.0.zip. All of its data is made up.
enum Mood { CALM }
record Note(String text, Mood mood) {}
class Tally implements Serializable { long count; Note[] notes; Mood mood; }

/** Adds a file to the input, and runs a stream that counts lines in its state. */
List<String> count(String folder, String name, Encoder<Tally> state) throws Exception {
  dbutils.fs.put(folder + "/" + name + "/in/" + UUID.randomUUID(), "a\na\n");
  List<String> seen = new ArrayList<>();
  var session = spark.newSession();
  session.conf().set("spark.sql.shuffle.partitions", "1");
  session.readStream().textFile(folder + "/" + name + "/in")
      .groupByKey((MapFunction<String, String>) line -> line, Encoders.STRING())
      .mapGroupsWithState((MapGroupsWithStateFunction<String, String, Tally, String>) (key, lines, kept) -> {
        Tally tally = kept.exists() ? kept.get() : new Tally();
        lines.forEachRemaining(line -> tally.count++);
        String text = tally.count + " " + tally.mood;
        tally.mood = Mood.CALM;
        kept.update(tally);
        return text;
      }, state, Encoders.STRING())
      .writeStream().outputMode("update")
      .option("checkpointLocation", folder + "/" + name + "/checkpoint")
      .foreachBatch((VoidFunction2<Dataset<String>, Long>) (batch, id) -> seen.addAll(batch.collectAsList()))
      .trigger(org.apache.spark.sql.streaming.Trigger.AvailableNow()).start().awaitTermination();
  return seen;
}

void save(String folder) throws Exception {
  Tally tally = new Tally();
  tally.count = 3;
  tally.notes = new Note[] {new Note("kept", Mood.CALM)};
  sc.parallelize(List.of(tally), 1).saveAsObjectFile(folder + "/objects");
  count(folder, "java", Encoders.javaSerialization(Tally.class));
  count(folder, "kryo", Encoders.kryo(Tally.class));
}
