// A button that uploads. It follows files.js.

export default () => {
  let transfers;
  return {
    initialize: (context) => void (transfers = openTransfers(context)),
    render({ el }) {
      el.classList.add("tk-upload");
      el.append(transfers.createPicker(), transfers.status);
    },
  };
};
