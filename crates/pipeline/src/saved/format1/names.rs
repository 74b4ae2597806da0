//! The names of format 1's fields, and what they are called since.

use ciborium::Value;

/// The learners' structs whose fields were renamed, each with all its fields in order: `old>new`, or one name for both.
/// They hold what they held, so they become revision 1 of their weights.
pub const LEARNERS: &[&str] = &[
    "Living>Adaptive",
    "tuning standardise space>training kernel present posteriors log_likelihood horizon>novel_square",
    "model memory store counts fitted news>turnover random",
    "profiles>summaries inputs",
    "step inputs lasting>base held>embargo fresh>update recent hears_labels>has_last_label belief>previous pace>usual_movement novelty",
    "step features movement evidence lasting>base pool last_class distances",
    "seen shares surprises>residuals expected successors followed",
    "lessons>rows room labels",
    "weights opinions last_surprise>last_gradient power roughness>step_power doubt>covariance",
    "name member>agent view tryout>selection",
    "seats>members traces>lags trust lessons>labels",
    "weights products scale last_error power roughness>step_power count since_shift>since_step memory patience>prior_labels",
    "waiting seated>selected error age round_start watched>observed",
    "feature value bend>magnitude",
    "seats>members landmarks trust error seen",
    "proposals reward error dissent>disagreement doubt>uncertainty",
    "gauge>scaler last rises has_fallen",
    "actions inputs rewards early now advisers>models policy",
    "choice features advice>estimate earnest>exploiting",
    "gauge>scaler past restlessness>mean_square_step at_last_label",
    "origin unit first spread escapes>clipped",
    "ranges models evidence>moments spreads error reach rows capacity width",
    "contexts evidence>moments gaps vacant capacity litter>birth_rows width merit>gains random",
    "memory caution>prior_rows count until_refit width intercept weights mean triangle",
    "classifies bytes pace>batch_every until_batch rests perceptron history random mean variance scale",
    "batches outputs weights settled>averaged averages",
    "alone bytes width labels next_fit sample unread trial trial_left adoptions awake record>skill random",
    "seats>members trust labels strangeness>distance",
    "tier>layer anchor labels biases lasting_at_last_label>base_at_last_label last_error",
    "size typical lately>recent multiple heard>errors pending",
    "half signs>predictors",
    "gauge>scaler count latest extremes places>scaled_range",
    "answering refining extrapolation held>embargo",
    "step inputs labels early lasting>base fresh>update rhythm>seasonal staleness>decay lasting_interval>base_interval fresh_interval>update_interval",
    "step features verdict>breakdown",
    "past next products says>coefficients scale power agreement loudness>energy",
    "heard>predicted added",
    "age lasting>base lasting_width>base_width correction echo>cycle extrapolation answer width",
    "scales discriminants trust kinds>soft_labels twins>within strangers>between record",
    "scene>observation class",
    "judge>learner inputs",
    "spread emphasis>log_weight unrest>mean_square_slope",
    "store metric held>embargoed",
    "tiles classes census>counts width capacity bytes count random",
];

/// The same for what `serve` had taken in.
pub const INTAKE: &[&str] = &[
    "position taken lanes>sensors strangers>candidates steps replays",
    "kind unit last_value own_step last_time habit>on_change held sentinels seen newest forgotten",
];

/// Renames the fields of each of these `structs`, wherever it is within `value`.
pub fn rename(value: &mut Value, structs: &[&'static str]) {
    let names = |field: &'static str| field.split_once('>').unwrap_or((field, field));
    let structs = Vec::from_iter(structs.iter().map(|fields| Vec::from_iter(fields.split(' ').map(names))));
    each_map(value, &mut |entries| {
        let is_it = |fields: &&Vec<(&str, &str)>| {
            fields.iter().map(|field| Some(field.0)).eq(entries.iter().map(|entry| entry.0.as_text()))
        };
        for (entry, &(_, new)) in structs.iter().find(is_it).into_iter().flatten().enumerate() {
            entries[entry].0 = new.into();
        }
    });
}

/// Shows `visit` every map within `value`.
pub fn each_map(value: &mut Value, visit: &mut impl FnMut(&mut Vec<(Value, Value)>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_map(item, visit)),
        Value::Map(entries) => {
            visit(entries);
            entries.iter_mut().for_each(|(_, item)| each_map(item, visit));
        }
        _ => {}
    }
}
